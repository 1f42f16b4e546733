description: The name under which reports/studies keeps this run. By default, the config file's name.
type: string
minLength: 1
