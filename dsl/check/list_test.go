package check

import "testing"

func TestListMistakes(t *testing.T) {
	const lists = `source l = csv("l.csv") { id int, tags []string, marks [](int?)?, prices []decimal(6, 2) }` + "\n"
	goldenMistakes(t, "list_mistakes", lists, Options{})
}
