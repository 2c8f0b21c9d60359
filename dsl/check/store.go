package check

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/pipec-dev/pipec/dsl"
	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/ir/spell"
)

// maxConcurrency bounds the operations that a worker has in flight.
const maxConcurrency = 1 << 20

// store checks a store's declaration, and gives the rows of its entries.
func (c *checker) store(decl *dsl.Source) *relation {
	const form = `write store NAME = kv("path") { id int key, ... }`
	call, ok := decl.Connector.(*dsl.Call)
	if !ok || c.text(call.Func) != "kv" {
		c.fail(decl.Connector, "a store is a kv(...)", form)
	}
	if decl.Schema == nil {
		c.fail(decl.Name, "a store declares its columns in braces, with its keys marked", form)
	}
	store := &ir.Store{Label: decl.Name.String(), Pos: posOf(decl.Name)}
	fields := c.schema(decl.Schema, c.storeField)
	for _, f := range fields {
		store.Fields = append(store.Fields, ir.StoreField{Name: f.column.Name, Type: f.read().Type(), Key: f.key})
	}
	if len(keysOf(store)) == 0 {
		c.fail(decl.Name, "store "+quoted(decl.Name)+" has no key", "put the word key after the type of one or more columns")
	}
	c.attempt(func() { c.kv(call, store) })
	return c.scan(decl, fields, func(*settings) ir.Connector { return store })
}

func (c *checker) storeField(d *dsl.Field) {
	switch {
	case d.From != nil:
		c.fail(d.From, "a store's columns have no other names", "remove from")
	case d.Key && (d.Type.List || d.Type.Element != nil):
		c.fail(d.Type, "a list cannot be a key")
	case d.Key && d.Type.Nullable:
		c.fail(d.Type, "a store's key cannot be null", "remove the ?")
	}
}

// kv reads where a store lives.
func (c *checker) kv(call *dsl.Call, store *ir.Store) {
	args := call.Args
	if len(args) > 0 && args[0].Option == "" {
		store.Location, args = c.assign(c.expr(&scope{}, c.plain(args[0])), stringType), args[1:]
	}
	c.options("kv", args, options{"map": func(e dsl.Expr) {
		if store.Map = c.constantText(e, "map"); store.Map == "" {
			c.fail(e, "map cannot be empty")
		}
		if store.Location == nil {
			c.fail(e, "a store that lives for one run has no map name", `write kv(), or kv("redis://host:6379", map: `+c.text(e)+")")
		}
	}})
	if store.Location == nil {
		return
	}
	start, _ := ir.KnownEnds(store.Location)
	scheme, _, remote := strings.Cut(start, "://")
	_, constant := store.Location.(*ir.Const)
	switch {
	case constant && (start == "" || start == "-"):
		c.fail(call.Args[0], "a store needs a folder or a redis:// URL", "write kv() for one that lives for one run")
	case remote && !slices.Contains([]string{"redis", "rediss", "valkey", "valkeys"}, scheme):
		c.fail(call.Args[0], "a store cannot be at a "+scheme+":// URL", "write a folder, or a redis:// or rediss:// URL")
	case constant && !remote:
		// A named map is a folder within the location.
		c.claim(&ir.Const{Of: stringType, Text: path.Join(start, store.Map)}, "store", call.Args[0])
	}
	// Two names for one map would be two writers, each unaware of the other.
	key := c.placeOf(store.Location) + "\x00" + cmp.Or(store.Map, store.Label)
	if first := c.maps[key]; first != nil {
		c.fail(call, "two stores are the same map", firstAt(first), "declare it once: any number of stages may read it")
	}
	c.maps[key] = call
}

func keysOf(store *ir.Store) []ir.StoreField {
	return slices.DeleteFunc(slices.Clone(store.Fields), func(f ir.StoreField) bool { return !f.Key })
}

func namesOf(fields []ir.StoreField) []string {
	var names []string
	for _, f := range fields {
		names = append(names, f.Name)
	}
	return names
}

// storeNamed gives the store that e names, or nil.
func (c *checker) storeNamed(e dsl.Expr) *ir.Store {
	ref, ok := e.(*dsl.Ref)
	if !ok || ref.Qualifier != "" {
		return nil
	}
	d := c.relations[ref.Name]
	if d == nil || d.decl.Store == nil {
		return nil
	}
	return c.define(d, ref).node.(*ir.Scan).Source.Connector.(*ir.Store)
}

func (c *checker) storeNames() []string {
	return slices.DeleteFunc(sortedKeys(c.relations), func(name string) bool { return c.relations[name].decl.Store == nil })
}

// change notes the stage that changes a store.
func (c *checker) change(store *ir.Store, s *stage) {
	if first := c.changes[store]; first != nil {
		c.report(s.Word, "two stages change the store "+spell.Name(store.Label), firstAt(first),
			"combine their rows with merge, and change it once")
		return
	}
	c.changes[store] = s
}

// access starts a lookup or a put_if_absent.
func (c *checker) access(in *relation, s *stage) *ir.StoreAccess {
	word, item := s.Word.String(), s.Items.List[0]
	node := &ir.StoreAccess{Input: in.node, Store: c.storeNamed(item.Value)}
	switch name := c.text(item.Value); {
	case item.Name != nil:
		c.fail(item, "a store is named with as", "write "+name+" as "+quoted(item.Name))
	case node.Store != nil:
	case c.relations[name] != nil:
		c.fail(item.Value, name+" is not a store", "to match against a source or pipe, write left join "+name+" on ...")
	default:
		c.abandonIfBroken(name)
		c.fail(item.Value, "unknown store "+name,
			cmp.Or(suggest(name, "stores", c.storeNames()), "declare it: store "+name+` = kv("path") { id int key, ... }`))
	}
	for _, value := range slices.Concat(itemsOf(s.On), blockOf(s.Block)) {
		if value.Alias != nil {
			c.fail(value.Alias, "as goes after the store's name", fmt.Sprintf("write %s %s as %s ...", word, c.text(item.Value), quoted(value.Alias)))
		}
	}
	c.with(word, listOf(s.With), &s.settings, options{
		"concurrency": func(e dsl.Expr) { node.Concurrency = int(c.integer(e, "concurrency", 1, maxConcurrency)) },
		"ordered":     func(e dsl.Expr) { node.Unordered = c.constant(e, "ordered", ir.Bool).Int.Sign() == 0 },
	})
	node.NodeInfo = s.info
	return node
}

// withEntry finishes a lookup or a put_if_absent by adding the entry's columns.
func (c *checker) withEntry(in *relation, s *stage, node *ir.StoreAccess) *relation {
	qualifier := node.Store.Label
	if alias := s.Items.List[0].Alias; alias != nil {
		qualifier = alias.String()
	}
	fields := slices.Clone(in.fields)
	declared := c.relations[node.Store.Label].rows.fields
	for i, f := range node.Store.Fields {
		column := c.plan.NewColumn(f.Name, f.Type.OrNull(true))
		node.Entry = append(node.Entry, column)
		fields = append(fields, field{column: column, qualifier: qualifier, origin: qualifier, defined: declared[i].defined})
	}
	return c.guarded(in, s, node, fields)
}

func (c *checker) lookup(in *relation, s *stage) *relation {
	node := c.access(in, s)
	keys, given := keysOf(node.Store), itemsOf(s.On)
	form := fmt.Sprintf("write lookup %s on VALUE%s, for %s", spell.Name(node.Store.Label),
		strings.Repeat(", VALUE", len(keys)-1), strings.Join(namesOf(keys), ", "))
	for i, item := range given {
		test, ok := item.Value.(*dsl.Binary)
		if item.Name != nil || ok && (test.Op == "==" || test.Op == "and") && keys[min(i, len(keys)-1)].Type.Kind != ir.Bool {
			c.fail(item, "a lookup takes the values of the store's keys, not a condition", form)
		}
	}
	if len(given) != len(keys) {
		c.fail(s, fmt.Sprintf("this lookup has %s, but the store has %s", counted(len(given), "value"), counted(len(keys), "key")), form)
	}
	for i, key := range keys {
		o := c.expr(&scope{rows: in}, given[i].Value)
		value := c.assign(o, key.Type.OrNull(true))
		if ir.CanFail(value) && !ir.CanFail(o.value) {
			// A number that is too large for the key is a miss.
			value = c.call(ir.Try, value.Type().OrNull(true), o.at, value)
		}
		node.Values = append(node.Values, value)
	}
	return c.withEntry(in, s, node)
}

func (c *checker) putIfAbsent(in *relation, s *stage) *relation {
	node := c.access(in, s)
	node.Put = true
	c.change(node.Store, s)
	if !ir.Positioned(in.node) {
		c.report(s.Word, "put_if_absent stores the earliest row of each key, but rows have no order after a group, merge, join or reduce",
			"put | sort by ... before it to say which row comes first")
	}
	given := map[string]operand{}
	for _, item := range blockOf(s.Block) {
		var name string
		if ref, ok := item.Value.(*dsl.Ref); item.Name != nil {
			name = item.Name.String()
		} else if ok {
			name = ref.Name
		} else {
			c.needsName(item)
		}
		if _, twice := given[name]; twice {
			c.fail(item, spell.Name(name)+" is given twice")
		}
		c.requireStoreColumn(node.Store, name, item, "")
		given[name] = c.expr(&scope{rows: in}, item.Value)
	}
	node.Values = c.entry(node.Store, given, s.Word, "add %s = ... in the braces")
	return c.withEntry(in, s, node)
}

// writeStore makes a Write put its rows in a store.
func (c *checker) writeStore(in *relation, s *stage, node *ir.Write, store *ir.Store) {
	c.change(store, s)
	c.requireUnique(in, s.Word)
	at, given := s.Items.List[0], map[string]operand{}
	for _, f := range in.fields {
		c.requireStoreColumn(store, f.column.Name, at, "drop or rename it before the write")
		given[f.column.Name] = operand{at: at, value: f.read(), column: f.column.Name}
	}
	var columns []ir.Column
	for _, f := range store.Fields {
		columns = append(columns, ir.Column{Name: f.Name, Type: f.Type})
	}
	node.Sink = store
	c.writeAs(node, columns, c.entry(store, given, at, "add it before the write, with set %s = ..."))
}

func (c *checker) requireStoreColumn(store *ir.Store, name string, at dsl.Node, hint string) {
	if names := namesOf(store.Fields); !slices.Contains(names, name) {
		c.fail(at, fmt.Sprintf("the store %s has no column %s", spell.Name(store.Label), spell.Name(name)), suggest(name, "store's columns", names), hint)
	}
}

// entry gives a value for each field of a store. One that may be null need not be given.
func (c *checker) entry(store *ir.Store, given map[string]operand, at dsl.Node, hintFormat string) []ir.Expr {
	var values []ir.Expr
	for _, f := range store.Fields {
		o, ok := given[f.Name]
		name := spell.Name(f.Name)
		if !ok && !f.Type.Nullable {
			c.fail(at, "the store's column "+name+" has no value", fmt.Sprintf(hintFormat, name))
		}
		values = append(values, c.assignTo(o, f.Type, "the store's column "+name, when(!f.Key, "or declare the column with a ?")))
	}
	return values
}
