"""Small made-up tables for the examples beside this file."""

import numpy as np
import pandas as pd


def visits(random_state=0):
    """Ten visits by each of 40 patients, who differ more than their visits do."""
    random = np.random.default_rng(random_state)
    patient = np.repeat(np.arange(40), 10)
    age = random.integers(40, 85, 40)[patient]
    tremor = random.normal(size=400) + random.normal(size=40)[patient]
    severity = 0.3 * age + 4 * tremor + random.normal(0, 2, 40)[patient] + random.normal(size=400)
    return pd.DataFrame({"patient": patient, "age": age, "tremor": tremor, "severity": severity})


def rentals(random_state=0):
    """Thirty days of hourly counts, not in order."""
    random = np.random.default_rng(random_state)
    when = pd.date_range("2024-04-01", periods=720, freq="h")
    rain = random.random(720) < 0.2
    count = random.poisson((5 + 40 * np.sin(np.pi * when.hour / 24) ** 2) * (1 - 0.6 * rain))
    table = pd.DataFrame({"when": when, "hour": when.hour, "rain": rain, "count": count})
    return table.sample(frac=1, random_state=random_state)


def messages(random_state=0):
    random = np.random.default_rng(random_state)
    words = ["home", "soon", "lunch", "later", "call", "now", "today", "free", "prize", "claim"]
    shares = {"ham": np.linspace(0.18, 0.02, 10), "spam": np.linspace(0.02, 0.18, 10)}
    label = random.choice(["ham", "spam"], 300, p=[0.8, 0.2])
    text = [" ".join(random.choice(words, 8, p=shares[each])) for each in label]
    return pd.DataFrame({"text": text, "label": label})


def houses(random_state=0):
    """A fifth of each feature is missing, and so are a few prices."""
    random = np.random.default_rng(random_state)
    area, district = random.uniform(40, 200, 400), random.integers(0, 4, 400)
    names = np.array(["harbour", "hill", "old town", "park"])
    table = pd.DataFrame({"area": area, "district": names[district]})
    table = table.mask(random.random(table.shape) < 0.2)
    price = pd.Series(area * (2 + district) + random.normal(0, 20, 400))
    return table.assign(price=price.mask(random.random(400) < 0.02))


def scans(random_state=0):
    """One row in 25 is a calcification."""
    random = np.random.default_rng(random_state)
    is_rare = random.permutation(1000) < 40
    features = random.normal(size=(1000, 3)) + 1.5 * is_rare[:, None]
    table = pd.DataFrame(features, columns=["area", "contrast", "gradient"])
    return table.assign(finding=np.where(is_rare, "calcification", "normal"))


def flights(n_rows, random_state=0):
    random = np.random.default_rng(random_state)
    hour, carrier = random.integers(5, 24, n_rows), random.integers(0, 12, n_rows)
    delay = 1.5 * hour + 5 * (carrier % 4) + random.exponential(15, n_rows)
    names = np.array([f"carrier {letter}" for letter in "ABCDEFGHIJKL"])
    return pd.DataFrame({"hour": hour, "carrier": names[carrier], "delay": delay})
