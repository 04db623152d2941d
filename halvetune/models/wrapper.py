"""A wrapper whose ways are known, so that each role can reach the models inside it."""

from typing import Any, ClassVar

from halvetune.models.adapter import Adapter, Params, Part, arguments_of


class Wrapper(Adapter):
    # Whether its parts are fitted on some of its rows. It then has to support metadata routing.
    cuts_rows: ClassVar = False
    weighs_rows_itself: ClassVar = False
    sets_parameters: ClassVar = False  # Of its parts, so that what they need is known only then.

    def parts(self) -> list[Part]:
        if self.is_exact and self.get("cv") != "prefit":
            return self.known_parts()
        return [Part(each.name, each.model) for each in self.known_parts()]

    def known_parts(self) -> list[Part]:
        raise NotImplementedError

    @property
    def reads_columns_itself(self) -> bool:
        """Whether the columns also reach something other than the parts that keep them."""
        return not any(part.keeps_columns for part in self.parts())

    def name_for(self, part: Part, name: str) -> str | None:
        """The name under which an argument of `fit` reaches the part, if it does."""
        return name if part.predicts and name not in arguments_of(self.model.fit) else None

    def why_unreached(self, name: str) -> str | None:
        """For an argument that reaches no part: why the wrapper cannot take it either."""
        return None if name in arguments_of(self.model.fit) else f"{self.name} hands it to no model"

    def takes_weights(self, method: str = "fit") -> bool:
        """Its other arguments need metadata routing."""
        return "sample_weight" in arguments_of(getattr(self.model, method, None))

    def params_for(self, part: Part, params: Params) -> Params:
        names = {name: self.name_for(part, name) for name in params}
        return {own: params[name] for name, own in names.items() if own}

    @property
    def can_weigh_own_scores(self) -> bool:
        return True

    def weighing_settings(self) -> dict[str, Any]:
        """What makes its own inner scores take the weights; empty if it has none."""
        return {}


def is_skipped(step: Any) -> bool:
    return step is None or isinstance(step, str)
