"""Small networks for skorch, which take floats of any width and any number of columns."""

import torch
from torch import nn


class Regressor(nn.Module):
    def __init__(self, units=8, n_outputs=1):
        super().__init__()
        self.hidden = nn.LazyLinear(units)
        self.output = nn.Linear(units, n_outputs)
        # From zeros, learning does not depend on the order of the classes.
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)

    def forward(self, X):
        return self.output(torch.tanh(self.hidden(X.float()))).squeeze(-1)


class Classifier(Regressor):
    def __init__(self, units=8):
        super().__init__(units, n_outputs=2)

    def forward(self, X):
        return super().forward(X).softmax(-1)


class SquaredError(nn.Module):
    def forward(self, predicted, true):
        return ((predicted - true.float().reshape(-1)) ** 2).mean()
