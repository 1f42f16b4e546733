description: Every random draw derives from it.
type: integer
minimum: 0
maximum: 4294967295
default: 0
