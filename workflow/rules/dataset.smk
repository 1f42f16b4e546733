"""The split of a dataset, as a table."""


use rule stage as dataset with:
    output:
        result("dataset", "split.csv"),
