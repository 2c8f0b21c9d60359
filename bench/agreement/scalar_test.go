package agreement

import (
	"fmt"
	"slices"
	"strings"
)

var (
	someText = column("s", "varchar", `'', ' ', 'a', 'abc', 'abcabc', 'aaa', '  padded  ', chr(9) || 'tab' || chr(10), 'a' || chr(10) || 'c',
		chr(160) || chr(12288) || 'wide ' || chr(8195), 'héllo wörld', 'ÉCOLE Straße İı ǅ ΣΑΣ', '日本語のテキスト', 'a😀c', 'e' || chr(769),
		'100%_sure', 'back\slash', 'the quick brown fox jumps over the lazy dog', 'plain ASCII, then ünïcödé, then ASCII again', '@AZ[' || chr(96) || 'az{'`)
	someInstant = column("t", "timestamp", `'0001-01-02 12:00:00', '1883-11-18 16:59:59', '1969-12-31 23:59:59.999999', '1970-01-01',
		'2000-02-29 12:34:56.789', '2011-12-29 12:00:00', '2011-12-30 10:00:00', '2018-11-04 02:59:59', '2018-11-04 15:00:00', '2023-12-31 23:30:00',
		'2024-01-31 23:00:00', '2024-03-09 07:30:00', '2024-03-10 06:59:59', '2024-03-10 07:00:00', '2024-03-30 01:30:00', '2024-03-31 00:59:59',
		'2024-03-31 01:00:00', '2024-04-01 00:30:00', '2024-04-06 15:10:00', '2024-09-27 00:30:00', '2024-10-26 00:30:00', '2024-10-27 00:30:00',
		'2024-10-27 01:30:00', '2024-10-28 01:30:00', '2024-11-03 05:30:00', '2024-11-03 06:30:00', '2040-12-31 12:00:00', '2100-03-28 01:00:00',
		'2500-07-01 22:30:00', '9999-12-30 11:59:59.999999'`)
	someDate = column("d", "date", `'0001-01-01', '1582-10-10', '1900-02-28', '1969-12-31', '1970-01-01', '2000-02-29', '2018-11-04', '2023-01-31',
		'2023-12-31', '2024-01-31', '2024-02-29', '2024-03-31', '2024-08-31', '2024-12-30', '9999-12-31'`)
	zoneNames = []string{"Europe/Paris", "America/New_York", "America/Sao_Paulo", "Asia/Kathmandu", "Australia/Lord_Howe"}
)

const (
	floatValues = `0, '-0.0', 0.5, -0.5, 1, -1, 1.5, 2, 2.5, -2.5, 2.675, 0.49999999999999994, 10, 1000, 1e15, -1234.5678, 709.7, 710, -746,
		1e-300, 5e-324, 4503599627370497, 1e300, -1.7e308, 'inf', '-inf', 'nan'`
	intValues = `0, 1, -1, 5, -15, 149, 150, -250, 9223372036854775807, -9223372036854775808`
	steps     = `0, 1, -1, 2, 12, -13, 31, 1200, 120000, -120000`
)

var (
	texts   = table{"texts", "s string?", someText}
	slicing = table{"slicing", "s string?, start int?, n int?", product(someText,
		column("start", "bigint", "0, 1, 2, 3, 9, 20, 100, -1, -2, -9, -100"), column("n", "bigint", "0, 1, 2, 9, 17, 100, -1, -3, -100"))}
	parts = table{"parts", "s string?, part string?", product(someText, column("part", "varchar", `'', ' ', 'a', 'aa', 'bc', 'ca', 'ö', '語', 'dog', '😀', 'éh'`))}

	likePatterns = []string{
		"", "%", "%%", "_", "abc", "a%", "%c", "%b%", "a%c", "a_c", "%a%c%", "a%a%a", "aa%aa", "%_", "_%_", "%b_a%", "%ö_ld", "___語%", `%\%`, "%o_%o_%o_",
	}
	regexps = []string{
		"", "abc", "^abc", "abc$", "^abc$", "^$", "a.*c", "(?s)a.*c", "^a.*c$", "^.*c", "a.c", "(?i)école", `(\w+) (\w+)`, `(a)|(b)`, `\pL+`, `\d*`, `(?m)^c`, `ö|語`, `b*`,
	}
	likes    = table{"likes", "s string?, p string?", product(someText, column("p", "varchar", quoted(likePatterns)))}
	matching = table{"matching", "s string?, p string?", product(someText, column("p", "varchar", quoted(regexps)))}

	floats   = table{"floats", "x float?, y float?", product(column("x", "double", floatValues), column("y", "double", floatValues))}
	rounding = table{"rounding", "x float?, digits int?", product(column("x", "double", floatValues), column("digits", "int", "0, 1, 2, 15, 400, -1, -3, -400"))}
	ints     = table{"ints", "x int?, y int?", product(column("x", "bigint", intValues), column("y", "bigint", intValues))}
	decimals = table{"decimals", "x decimal(7, 3)?, y decimal(38, 10)?", product(
		column("x", "decimal(7, 3)", `'0', '0.001', '-0.001', '0.5', '-0.5', '2.675', '-2.675', '15', '-149.999', '9999.999', '-9999.999'`),
		column("y", "decimal(38, 10)", `'0', '-0.0000000001', '2.5', '-2.5', '922337203.6854775808', '-123456789012345678901234567.8949999999', '8999999999999999999999999999.9999999999'`))}

	dates    = table{"dates", "d date?, n int?", product(someDate, column("n", "int", steps))}
	instants = table{"instants", "t timestamp?, n int?", product(someInstant, column("n", "int", steps))}
	spans    = table{"spans", "t timestamp?, u timestamp?", product(someInstant, strings.Replace(someInstant, " as t", " as u", 1))}
	zoned    = table{"zoned", "t timestamp?, z string?", product(someInstant, column("z", "varchar", quoted(zoneNames)+", 'Pacific/Apia', 'UTC'"))}

	scalarTables = []table{texts, slicing, parts, likes, matching, floats, rounding, ints, decimals, dates, instants, spans, zoned}
)

func quoted(values []string) string { return "'" + strings.Join(values, "', '") + "'" }

func textQueries() []query {
	single := append(alike("lower(s)", "upper(s)", "len(s)", "trim(s)", "ltrim(s)", "rtrim(s)", "sha256(s)"),
		pair{"len(bytes(s))", "octet_length(encode(s))"}, pair{"sha256(bytes(s))", "sha256(encode(s))"},
		pair{`extract(s, r"(\w+) (x)?(\w+)", 3)`, `regexp_extract(s, '(\w+) (x)?(\w+)', 3)`},
		pair{`extract(s, r"(\w+) (x)?(\w+)", 2)`, `regexp_extract(s, '(\w+) (x)?(\w+)', 2)`},
		pair{`replace_matches(s, "(a)|(o)", r"$1<\2\\\1>")`, `regexp_replace(s, '(a)|(o)', '$1<\2\\\1>', 'g')`})
	for _, p := range likePatterns {
		single = append(single, pair{fmt.Sprintf("like(s, %q)", p), "s like '" + p + "'"})
	}
	for _, p := range regexps {
		single = append(single, pair{`matches(s, r"` + p + `")`, "regexp_matches(s, '" + p + "')"})
	}
	return []query{
		perRow(texts, single...),
		perRow(slicing, alike("substr(s, start)", "substr(s, start, n)")...),
		perRow(parts, append(alike("contains(s, part)", "starts_with(s, part)", "ends_with(s, part)", `replace(s, part, "<é>")`, `replace(s, part, "")`,
			"trim(s, part)", "ltrim(s, part)", "rtrim(s, part)", "least(s, part)", "greatest(s, part)"), pair{"position(s, part)", "strpos(s, part)"})...),
		perRow(likes, pair{"like(s, p)", "s like p"}),
		perRow(matching, pair{"matches(s, p)", "regexp_matches(s, p)"}, pair{"extract(s, p)", "regexp_extract(s, p)"},
			pair{`replace_matches(s, p, r"[\0]")`, `regexp_replace(s, p, '[\0]', 'g')`}),
	}
}

// where fails unless a condition holds. DuckDB then gives an infinity or NaN.
func where(condition, call string) pair {
	return pair{call, fmt.Sprintf("case when %s then %s end", condition, call)}
}

// finite fails if finite operands give anything else.
func finite(call, operands string) pair {
	return where(fmt.Sprintf("isfinite(%s) or not (%s)", call, operands), call)
}

func numberQueries() []query {
	root := where("x >= 0", "sqrt(x)")
	return []query{
		perRow(floats, append(alike("abs(x)", "round(x)", "floor(x)", "ceil(x)", "least(x, y)", "greatest(x, y, -1)"),
			root, where("x > 0", "ln(x)"), where("x > 0", "log10(x)"), finite("exp(x)", "isfinite(x)"), finite("pow(x, y)", "isfinite(x) and isfinite(y)"))...),
		perRow(rounding, alike("round(x, digits)")...),
		perRow(ints, append(alike("abs(x)", "round(x)", "floor(x)", "ceil(x)", "round(x, 2)", "round(x, -1)", "round(x, -2)", "round(x, -18)", "round(x, -40)",
			"pow(x, 2)", "least(x, y)", "greatest(x, y)", "least(x, null, y, 7)"), root)...),
		perRow(decimals, append(alike("abs(x)", "round(x)", "floor(x)", "ceil(x)", "round(x, 2)", "round(x, 5)", "round(x, -1)", "round(x, -3)", "round(x, -4)",
			"abs(y)", "round(y)", "floor(y)", "ceil(y)", "round(y, 2)", "round(y, -20)", "least(x, y)", "greatest(x, y)", "greatest(x, 1)"), root)...),
	}
}

// inRange fails outside the years 1 to 9999, which DuckDB goes beyond.
func inRange(sql string) string {
	return fmt.Sprintf("case when epoch(%[1]s) >= -62135596800 and epoch(%[1]s) < 253402300800 then %[1]s end", sql)
}

const layout = "%Y-%m-%d %a %b %j %H:%M:%S.%f %I%p"

var units = []string{"year", "quarter", "month", "week", "day", "hour", "minute", "second"}

// partsOf pairs the functions that read a part of x. more is pipec's further arguments.
func partsOf(x, more, sql string, names ...string) []pair {
	pairs := []pair{{fmt.Sprintf("format(%s, %q%s)", x, layout, more), fmt.Sprintf("strftime(%s, '%s')", sql, layout)}}
	for _, name := range append([]string{"year", "quarter", "month", "day", "weekday"}, names...) {
		pairs = append(pairs, pair{name + "(" + x + more + ")", name + "(" + sql + ")"})
	}
	return pairs
}

// movesOf pairs the functions that give a date or timestamp near x.
func movesOf(x, more, sql string) []pair {
	// Where that time happens twice, DuckDB keeps the offset when it adds days, but not months.
	months := sql + " + to_months(n)"
	if more != "" {
		months = fmt.Sprintf("if((%[1]s - to_hours(1))::timestamp = (%[1]s)::timestamp and timezone(%[1]s - to_hours(1)) = timezone(%[2]s), %[1]s - to_hours(1), %[1]s)", months, sql)
	}
	pairs := []pair{
		{"add_days(" + x + ", n" + more + ")", inRange(sql + " + to_days(n)")},
		{"add_months(" + x + ", n" + more + ")", inRange(months)},
	}
	for _, unit := range units {
		start := fmt.Sprintf("date_trunc('%s', %s)", unit, sql)
		// In the first of two hours that read alike, DuckDB gives a time in the second.
		if more != "" && slices.Index(units, unit) > slices.Index(units, "day") {
			start = fmt.Sprintf("if(date_trunc('%[1]s', %[2]s) <= %[2]s, date_trunc('%[1]s', %[2]s), %[2]s - (%[2]s::timestamp - date_trunc('%[1]s', %[2]s::timestamp)))", unit, sql)
		}
		pairs = append(pairs, pair{fmt.Sprintf("trunc(%s, %q%s)", x, unit, more), inRange(start)})
	}
	return pairs
}

func calendarQueries() []query {
	const instant, local = "timezone('UTC', t)", "timezone(z, timezone('UTC', t))"
	clock := []string{"hour", "minute", "second"}
	queries := []query{
		perRow(dates, append(append(partsOf("d", "", "d"), movesOf("d", "", "d")...),
			pair{`days_between(d, date("2024-03-01"))`, "date_diff('day', d, date '2024-03-01')"},
			pair{`least(d, date("2000-01-01"))`, "least(d, date '2000-01-01')"})...),
		perRow(instants, append(append(partsOf("t", "", "t", clock...), movesOf("t", "", "t")...),
			pair{"add_seconds(t, n)", inRange("t + to_seconds(n)")}, pair{"unix_micros(t)", "epoch_us(t)"},
			pair{"from_unix_micros(n * 100000000000)", inRange("make_timestamp(n * 100000000000)")})...),
		perRow(spans, pair{"days_between(t, u)", "date_diff('day', t, u)"}, pair{"seconds_between(t, u)", "date_sub('second', t, u)"},
			pair{"greatest(t, u)", "greatest(t, u)"},
			pair{`days_between(t, u, "Asia/Tokyo")`, "date_diff('day', timezone('Asia/Tokyo', timezone('UTC', t)), timezone('Asia/Tokyo', timezone('UTC', u)))"}),
		perRow(zoned, append(partsOf("t", ", z", local, clock...), pair{"date(t, z)", local + "::date"})...),
	}
	for _, zone := range zoneNames {
		more := fmt.Sprintf(", %q", zone)
		for _, q := range []query{
			perRow(instants, append(movesOf("t", more, instant), pair{"hour(t" + more + ")", "hour(" + instant + ")"})...),
			perRow(dates, pair{"timestamp(d" + more + ")", inRange("d::timestamptz")}),
		} {
			q.name, q.zone = q.name+" in "+zone, zone
			queries = append(queries, q)
		}
	}
	return queries
}
