package dataset

import "fmt"

// The tables of db-benchmark's joins. Each of id1, id2 and id3 is a key of one right-hand table, and id4, id5 and id6
// are the same numbers as text. Nine tenths of a key's values are on both sides of a join.
var (
	JoinLeft = Table{
		Name: "x", File: "join_left.csv", Columns: joinColumns("v1"),
		query: `SELECT id1, id2, id3, 'id' || id1 AS id4, 'id' || id2 AS id5, 'id' || id3 AS id6, v1 FROM (
			SELECT n, 1 + draw(n, 1, 10) AS id1, 1 + draw(n, 2, 10000) AS id2, 1 + n AS id3, draw(n, 3, 100000000) / 1e6 AS v1
			FROM range(scaled(10000000)) numbers(n)
		) ORDER BY hash(16 * n + 4), n`,
	}
	JoinSmall = Table{
		Name: "small", File: "join_small.csv",
		Columns: []Column{{"id1", Int}, {"id4", Text}, {"v2", Float}},
		query:   rightTable("10", "id1, 'id' || id1 AS id4", "n", "n"),
	}
	JoinMedium = Table{
		Name: "medium", File: "join_medium.csv",
		Columns: []Column{{"id1", Int}, {"id2", Int}, {"id4", Text}, {"id5", Text}, {"v2", Float}},
		query:   rightTable("10000", "id1, id2, 'id' || id1 AS id4, 'id' || id2 AS id5", "draw(n, 5, 10)", "n"),
	}
	JoinBig = Table{
		Name: "big", File: "join_big.csv", Columns: joinColumns("v2"),
		query: rightTable("scaled(10000000)", "id1, id2, id3, 'id' || id1 AS id4, 'id' || id2 AS id5, 'id' || id3 AS id6",
			"draw(n, 5, 10)", "draw(n, 6, 10000)"),
	}
)

func joinColumns(value string) []Column {
	return []Column{{"id1", Int}, {"id2", Int}, {"id3", Int}, {"id4", Text}, {"id5", Text}, {"id6", Text}, {value, Float}}
}

// rightTable gives so many rows in random order. first and second number a row's id1 and id2 from 0.
func rightTable(rows, columns, first, second string) string {
	// The last tenth of the numbers moves past the left table's.
	key := func(number, count string) string {
		return fmt.Sprintf("1 + if(10 * %[1]s < 9 * %[2]s, %[1]s, %[1]s + %[2]s // 10)", number, count)
	}
	return fmt.Sprintf(`SELECT %s, v2 FROM (
			SELECT n, %s AS id1, %s AS id2, %s AS id3, draw(n, 7, 100000000) / 1e6 AS v2 FROM range(%s) numbers(n)
		) ORDER BY hash(16 * n + 8), n`, columns, key(first, "10"), key(second, "10000"), key("n", rows), rows)
}
