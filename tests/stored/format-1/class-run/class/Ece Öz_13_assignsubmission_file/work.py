def decide(p):
    return 1 if p > 0.5 else 0
