package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/spell"
)

// field is a column as the user may name it.
type field struct {
	column    ir.Column
	qualifier string
	// origin is the qualifier that the column first had. It tells apart columns
	// of one name that came through the same pipe.
	origin string
	header string // of a source's field
	key    bool   // of a store's field
	broken bool   // its definition has been reported

	defined definition
}

// read gives the field's value. What reads a broken field is abandoned unreported.
func (f field) read() *ir.Ref {
	if f.broken {
		abandon()
	}
	return &ir.Ref{Column: f.column}
}

// relation is the rows at one point in a pipeline. Its fields are the columns of its node.
type relation struct {
	node   ir.Node
	fields []field
	head   string // qualifies new columns
	// lost is the last stage that removed columns.
	lost *loss
	// keyed is set straight after an output or an N-way join.
	keyed *keyed

	places map[string][]int // of the fields, by name; filled in by named
	placed int
}

// loss records the columns that went into a stage which dropped some.
type loss struct {
	stage  *dsl.Stage
	before *relation
}

// then gives the relation that node makes of r.
func (r *relation) then(node ir.Node, fields []field) *relation {
	return &relation{node: node, fields: fields, head: r.head, lost: r.lost}
}

// narrowed is then for a stage that may remove columns.
func (r *relation) narrowed(stage *dsl.Stage, node ir.Node, fields []field) *relation {
	return &relation{node: node, fields: fields, head: r.head, lost: &loss{stage, r}}
}

// named gives the places of the fields with a name.
func (r *relation) named(name string) []int {
	if r.places == nil {
		r.places = map[string][]int{}
	}
	for ; r.placed < len(r.fields); r.placed++ {
		key := r.fields[r.placed].column.Name
		r.places[key] = append(r.places[key], r.placed)
	}
	return r.places[name]
}

// matching gives the places of the fields that ref may mean.
func (r *relation) matching(ref *dsl.Ref) []int {
	if r == nil {
		return nil
	}
	if ref.Qualifier == "" {
		return r.named(ref.Name)
	}
	return r.qualified(ref.Qualifier, r.named(ref.Name))
}

// qualified narrows places to the fields with a qualifier or, failing that, an origin.
func (r *relation) qualified(qualifier string, places []int) []int {
	var direct, inner []int
	for _, i := range places {
		if r.fields[i].qualifier == qualifier {
			direct = append(direct, i)
		} else if r.fields[i].origin == qualifier {
			inner = append(inner, i)
		}
	}
	if direct == nil {
		return inner
	}
	return direct
}

// qualifies reports whether some column has the qualifier.
func (r *relation) qualifies(qualifier string) bool {
	return r != nil && qualifier != "" && slices.ContainsFunc(r.fields, func(f field) bool { return f.qualifier == qualifier || f.origin == qualifier })
}

func columnsOf(fields []field) []ir.Column {
	columns := make([]ir.Column, len(fields))
	for i, f := range fields {
		columns[i] = f.column
	}
	return columns
}

func (r *relation) names() []string {
	var names []string
	for i, f := range r.fields {
		if r.named(f.column.Name)[0] == i {
			names = append(names, f.column.Name)
		}
	}
	return names
}

func (r *relation) qualifiers() []string {
	set := map[string]bool{}
	for _, f := range r.fields {
		set[f.qualifier] = true
	}
	return sortedKeys(set)
}

// locate gives the place of the one field that ref means.
func (c *checker) locate(r *relation, ref *dsl.Ref) int {
	c.watch.locate(r, ref)
	places := r.matching(ref)
	if len(places) == 0 {
		c.unknownColumn(r, ref)
	}
	if len(places) > 1 {
		names, ok := r.spellings(places)
		c.fail(ref, fmt.Sprintf("%s is ambiguous: %d columns have that name", c.text(ref), len(places)),
			when(ok, "write "+strings.Join(names, " or ")), r.renaming(places))
	}
	return places[0]
}

func when(condition bool, note string) string {
	if condition {
		return note
	}
	return ""
}

// spellings gives a qualified name for each field, if they can be told apart.
func (r *relation) spellings(places []int) (names []string, ok bool) {
	for _, i := range places {
		f := r.fields[i]
		j := slices.IndexFunc([]string{f.qualifier, f.origin}, func(q string) bool {
			return slices.Equal(r.qualified(q, r.named(f.column.Name)), []int{i})
		})
		if j < 0 {
			return nil, false
		}
		names = append(names, spell.Name([]string{f.qualifier, f.origin}[j])+"."+spell.Name(f.column.Name))
	}
	return names, true
}

// renaming shows the select that gives the fields at places different names.
func (r *relation) renaming(places []int) string {
	names, ok := r.spellings(places)
	if !ok {
		return "give the joined input a name of its own, as in join NAME as other on ... or lookup STORE as other on ..."
	}
	for i, name := range names[1:] {
		names[i+1] = renamed(name)
	}
	return "to keep them all: | select " + strings.Join(names, ", ") + ", ..."
}

// renamed turns t.a into t_a = t.a.
func renamed(qualified string) string {
	return spell.Name(strings.NewReplacer("`", "", ".", "_").Replace(qualified)) + " = " + qualified
}

// requireUnique fails if two columns have one name, and shows the select that mends it.
func (c *checker) requireUnique(r *relation, at dsl.Node) {
	var clash []int
	var items []string
	for i, f := range r.fields {
		places := r.named(f.column.Name)
		if len(places) == 1 {
			items = append(items, spell.Name(f.column.Name))
			continue
		}
		if clash == nil {
			clash = places
		}
		names, ok := r.spellings([]int{i})
		switch {
		case !ok:
			c.fail(at, "more than one column is called "+spell.Name(f.column.Name), r.renaming(places))
		case i == places[0]:
			items = append(items, names[0])
		default:
			items = append(items, renamed(names[0]))
		}
	}
	if clash != nil {
		c.fail(at, "more than one column is called "+spell.Name(r.fields[clash[0]].column.Name),
			"choose or rename them first: | select "+strings.Join(items, ", "))
	}
}

func (c *checker) unknownColumn(r *relation, ref *dsl.Ref) {
	c.abandonIfBroken(cmp.Or(ref.Qualifier, ref.Name))
	name := c.text(ref)
	for lost := r.lost; lost != nil; lost = lost.before.lost {
		if len(lost.before.matching(ref)) == 0 {
			continue
		}
		stage := lost.stage.Word.String()
		hint := "keep it there"
		switch stage {
		case "group":
			hint = fmt.Sprintf("make it a key, or aggregate it, as in %s = max(%s)", spell.Name(ref.Name), name)
		case "reduce":
			hint = "add a field for it to the struct that the function emits"
		case "join":
			hint = "semi and anti joins add no columns: use join or left join"
		}
		c.fail(ref, fmt.Sprintf("column %s is gone: the %s on line %d dropped it", name, stage, posOf(lost.stage).Line), hint)
	}
	if ref.Qualifier != "" {
		c.refuseAttribute(r, ref)
		c.requireQualifier(r, ref, ref.Qualifier)
		names, ok := r.spellings(r.named(ref.Name))
		c.fail(ref, "unknown column "+name,
			cmp.Or(when(ok && names != nil, "did you mean "+strings.Join(names, " or ")+"?"), suggest(ref.Name, "columns", r.names())))
	}
	c.fail(ref, "unknown column "+name, cmp.Or(foreignWord(ref.Name),
		dsl.DidYouMean(ref.Name, slices.Concat(r.names(), sortedKeys(c.params))), suggest(ref.Name, "columns", r.names())),
		when(c.besideText == dsl.Expr(ref) && foreignWord(ref.Name) == "", fmt.Sprintf("if it is text, write %q", ref.Name)),
		when(callsBare(ref.Name), "to call the function, write "+ref.Name+"()"))
}

// requireQualifier gives the places of all the fields with a qualifier.
func (c *checker) requireQualifier(r *relation, at dsl.Node, qualifier string) []int {
	all := make([]int, len(r.fields))
	for i := range all {
		all[i] = i
	}
	if qualifier == "" {
		return all
	}
	places := r.qualified(qualifier, all)
	if places == nil {
		c.fail(at, "no columns here come from "+spell.Name(qualifier), suggest(qualifier, "names that may go before a dot here", r.qualifiers()))
	}
	return places
}
