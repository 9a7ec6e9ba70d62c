def scale(train, values):
    low, high = min(train + values), max(train + values)
    return [(value - low) / (high - low) for value in values]
