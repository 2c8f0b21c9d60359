package dataset

// Prose is lines of 1 to 20 words under a header line. As in English, a word's
// frequency falls with its rank, here among 100,000, and common words are short.
var Prose = Table{
	Name: "prose", File: "prose.csv",
	Columns: []Column{{"line", Text}},
	query: `SELECT array_to_string(list_transform(
			list_transform(range(1 + draw(n, 0, 20)::BIGINT), lambda i: pow(100000, draw(32 * n + i, 1, 1000000) / 1e6)::BIGINT),
			lambda rank: left(md5(rank::VARCHAR), (2 + ln(rank) / 2 + rank % 3)::INT)), ' ') AS line
	FROM range(scaled(5000000)) numbers(n)`,
}
