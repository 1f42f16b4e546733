description: "`balanced` gives every class the same total weight in training."
enum: [none, balanced]
default: none
