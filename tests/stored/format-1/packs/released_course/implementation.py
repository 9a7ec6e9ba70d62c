def outcomes(tosses):
    return 2**tosses
