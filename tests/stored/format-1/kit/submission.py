def totals(table):
    """The sum of each group. It adds the column `one` to the table."""
    table["one"] = 1
    return table.groupby("group")[["size"]].sum()
