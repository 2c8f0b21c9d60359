package check

// What editors show for the language's own names, in Markdown. The functions of
// ir.Functions carry theirs.

type entry struct{ form, doc string }

var declarationDocs = map[string]entry{
	"import": {`import NAME "path"`, "Lets the job use the functions, constants and structs of a Go package."},
	"param":  {"param NAME TYPE = DEFAULT", "A value that the job takes as a flag. Without a default, it is required."},
	"type":   {"type NAME { COLUMN TYPE, ... }", "Names columns that several sources have."},
	"source": {`source NAME = csv("path") { COLUMN TYPE, ... }`, "Declares rows to read."},
	"store":  {`store NAME = kv("path") { COLUMN TYPE key, ... }`, "Declares a keyed map that outlasts the run."},
	"pipe":   {"pipe NAME = SOURCE | STAGE | ...", "Names rows, for any number of pipelines to read."},
}

var connectorDocs = map[string]entry{
	"csv":     {`csv("path", OPTION: VALUE, ...)`, "Delimited text. Columns are found by the names in the header."},
	"jsonl":   {`jsonl("path", OPTION: VALUE, ...)`, "A JSON object on each line."},
	"parquet": {`parquet("path", OPTION: VALUE, ...)`, "Parquet files."},
	"lines":   {`lines("path", OPTION: VALUE, ...)`, "Lines of text. As a source it has one column, `line`."},
	"sql":     {`sql(URL, table: "name"), or sql(URL, query: "...")`, "A table or a query in PostgreSQL, MySQL or SQLite."},
	"rows":    {`rows([1, "a"], [2, null])`, "Rows that are written in the job."},
	"log":     {"log()", "A line for each row on standard error."},
	"go":      {`go(), or go("name")`, "In a generated package, the caller's iterator or function."},
	"kv":      {`kv("path"), or kv("redis://host:6379", map: "name"), or kv()`, "Where a store lives: in a folder, in Redis, or only for the run."},
}

var typeDocs = map[string]string{
	"int":       "A whole number of 64 bits.",
	"float":     "A floating-point number of 64 bits.",
	"decimal":   "An exact number of up to 38 digits, SCALE of them after the point.",
	"string":    "UTF-8 text, compared by bytes.",
	"bytes":     "Any bytes. In text files they are base64.",
	"bool":      "True or false.",
	"date":      "A day, such as 2024-01-31.",
	"timestamp": "An instant, to the microsecond.",
}

var stageDocs = map[string]string{
	"where":         "Keeps the rows for which the condition is true.",
	"assert":        "Raises a row error where the condition is false or null.",
	"select":        "Gives only these columns.",
	"set":           "Adds columns, or replaces them in place.",
	"drop":          "Removes columns.",
	"join":          "Pairs rows with those of another input. `left`, `right`, `full`, `semi`, `anti`, `cross` or `asof` may come first.",
	"merge":         "Gives all rows of all inputs. Columns are matched by name.",
	"group":         "Gives a row for each key: the keys, then the aggregates.",
	"distinct":      "Keeps the first row of each key, or of each set of equal rows.",
	"sort":          "Sorts stably. Nulls come last in either direction by default.",
	"limit":         "Keeps the first rows.",
	"write":         "Ends a pipeline at a sink or a store. Nothing shows until the whole job has succeeded.",
	"checkpoint":    "Saves the rows here, so that a rerun after a failure starts from them.",
	"rebalance":     "Spreads rows evenly over the workers, or sends equal keys to one worker.",
	"output":        "Partitions and orders rows: `grouped`, `sorted`, `rsorted`, `fsorted` or `hashsorted`.",
	"reduce":        "Calls a Go function once for each key, after `output` or `join(...)`.",
	"lookup":        "Adds the columns of a store's entry, which are null on a miss.",
	"put_if_absent": "Stores the row unless its key is present, and adds the columns of the entry that was there.",
	"window":        "Adds columns that are computed over the rows of each key; running ones with `order by`.",
	"explode":       "Gives a row for each element of a list. `left explode` keeps a row that has none.",
}

var functionDocs = map[string]string{
	"if":        "The value after the first condition that is true, or else the last value.",
	"try":       "x, or null in place of a row error.",
	"div":       "The quotient of ints, truncated, or of decimals, rounded to a scale.",
	"env":       "An environment variable, read when the job runs.",
	"int":       "x as an int.",
	"float":     "x as a float.",
	"bool":      "x as a bool.",
	"bytes":     "x as bytes.",
	"decimal":   "x as a decimal. Halves round away from zero.",
	"string":    "x as text. FORMAT has strftime's specifiers.",
	"date":      "x as a date. FORMAT has strftime's specifiers.",
	"timestamp": "x as a timestamp. FORMAT has strftime's specifiers.",
	"least":     "The least of the values that are not null.",
	"greatest":  "The greatest of the values that are not null.",
	"now":       "The instant at which the run began.",
	"split":     "The list of the pieces of text between separators.",

	"count":          "The number of rows, or of those where x is not null.",
	"count_distinct": "The exact number of different values.",
	"sum":            "The total of the values that are not null.",
	"avg":            "The mean, as a float.",
	"min":            "The least value.",
	"max":            "The greatest value.",
	"any":            "One of the values, not always the same.",
	"first":          "The earliest value that is not null.",
	"last":           "The latest value that is not null.",
	"median":         "The middle value. For numbers it is a float, halfway between two middle values.",
	"quantile":       "The least value with at least that share of the values at or below it.",
	"stddev":         "The standard deviation of a sample.",
	"corr":           "Pearson's correlation over the rows that have both values.",
	"string_agg":     "The values as text, in order, with a separator between.",
	"row_number":     "1, 2, 3, ... within the key.",
	"rank":           "One more than the number of rows that sort before this one: 1, 1, 3.",
	"dense_rank":     "The rank without gaps: 1, 1, 2.",
	"lag":            "x of the row that is one or more before this one, or null.",
	"lead":           "x of the row that is one or more after this one, or null.",
}
