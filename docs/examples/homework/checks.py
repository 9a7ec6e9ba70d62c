def try_scale(implementation, rng):
    train = [rng.uniform(-9, 9) for _ in range(rng.randint(1, 6))] * rng.randint(1, 2)
    return implementation.scale(train, [rng.uniform(-20, 20) for _ in range(rng.randint(1, 6))])


def try_confusion(implementation, rng):
    scores = [rng.randint(0, 10) / 10 for _ in range(rng.randint(1, 20))]
    return implementation.confusion([rng.randint(0, 1) for _ in scores], scores, rng.randint(0, 10) / 10)


def try_folds(implementation, rng):
    return implementation.folds(rng.choices(range(30), k=rng.randint(5, 20)), rng.randint(1, 5))


def try_voter(implementation, rng):
    model, width = implementation.Voter(rng.randint(1, 6)), rng.randint(1, 4)
    for size in (rng.randint(6, 20), rng.randint(6, 20)):
        points = [[rng.gauss(0, 3) for _ in range(width)] for _ in range(size + 8)]
        yield model.fit(points[:size], rng.choices([0, 1], k=size)).predict(points[size:])
