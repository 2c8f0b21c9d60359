package parquet

import (
	"errors"
	"fmt"
	"math"

	"github.com/pipec-dev/pipec/rt/hive"
	"github.com/pipec-dev/pipec/rt/list"
	"github.com/pipec-dev/pipec/rt/value"
)

// column fills the vector of one declared column, for one reader.
type column interface {
	// bind prepares to read a file's leaf.
	bind(l *leaf) error
	// start goes to the first row of a row group.
	start(f *file, group *groupMetadata) error
	// skip passes over rows, and leaves at least one.
	skip(rows int) error
	// ready returns how many rows the next fill may take, at least 1.
	ready() (int, error)
	fill(rows int) error
	// mayHold reports whether a row group's statistics leave room for a row that passes the test.
	mayHold(f *file, group *groupMetadata, test Test) bool
}

// holder describes one of the Go types that hold values.
type holder[T any] struct {
	converter func(*leaf, Type) converter[T]
	element   func([]byte, T) []byte // appends to a list
	less      func(a, b T) bool
}

func ordered[T int64 | string](a, b T) bool { return a < b }

// newColumn returns a declared column, which reads into v.
func newColumn(w *workspace, t Type, v *vectors) column {
	switch {
	case t.wide():
		return columnOf(w, t, v, &v.wides, holder[value.Int128]{toWides, list.AppendWide, value.Int128.Less})
	case t.Kind == list.Float:
		return columnOf(w, t, v, &v.floats, holder[float64]{toFloats, list.AppendFloat, value.FloatLess})
	case t.Kind == list.Bool:
		return columnOf(w, t, v, &v.bools, holder[bool]{toBools, list.AppendBool, func(a, b bool) bool { return !a && b }})
	case t.Kind == list.String || t.Kind == list.Bytes:
		return columnOf(w, t, v, &v.texts, holder[string]{toTexts, list.AppendText[string], ordered[string]})
	}
	return columnOf(w, t, v, &v.ints, holder[int64]{toInts, list.AppendInt, ordered[int64]})
}

func columnOf[T any](w *workspace, t Type, v *vectors, into **Vector[T], h holder[T]) column {
	base := typed[T]{holder: h, declared: t}
	base.workspace = w
	if t.List {
		v.texts = new(Vector[string])
		v.marks = &v.texts.marks
		return &listColumn[T]{typed: base, out: v.texts}
	}
	*into = new(Vector[T])
	v.marks = &(*into).marks
	return &flatColumn[T]{typed: base, out: *into}
}

// typed is what flat columns and lists have in common.
type typed[T any] struct {
	decoder[T]
	holder[T]
	declared Type
}

func (c *typed[T]) bind(l *leaf) error {
	natural, readable := l.naturalType()
	switch {
	case l.maxRep > 1:
		return errors.New("it is a list of lists, which no type holds")
	case !readable:
		return fmt.Errorf("it is a decimal(%d, %d), which no type holds", l.precision, l.scale)
	}
	if c.leaf, c.convert = l, c.converter(l, c.declared); l.meaning == asNull {
		c.convert = each(l, func(*raw, int) (none T, ok bool) { return none, false })
	}
	if c.convert == nil || natural.List != c.declared.List {
		return fmt.Errorf("it is declared as %s, but the file has %s", c.declared, natural)
	}
	return nil
}

func (c *typed[T]) misfit(shown string) string {
	name, article := c.declared.element(), "a "
	switch c.declared.Kind {
	case list.String:
		return shown + " is not a string in UTF-8; to take it as it is, declare the column as bytes"
	case list.Int:
		article = "an "
	}
	return shown + " is not " + article + name
}

// flatColumn has one value or null for each row. Its strings point into the
// page, so a batch ends where a page does.
type flatColumn[T any] struct {
	typed[T]
	out *Vector[T]
}

func (c *flatColumn[T]) start(f *file, group *groupMetadata) error {
	err := c.decoder.start(f, &group.Columns[c.leaf.index])
	if err == nil && c.unread != group.NumRows {
		return errors.New("a column and its row group differ in length")
	}
	return err
}

func (c *flatColumn[T]) ready() (_ int, err error) {
	if c.left == 0 {
		_, err = c.nextPage(0)
	}
	return c.left, err
}

func (c *flatColumn[T]) skip(rows int) error {
	if rows >= c.left {
		rows -= c.left
		skipped, err := c.nextPage(rows)
		if err != nil {
			return err
		}
		rows -= skipped
	}
	return discard(c, rows)
}

// discard reads rows that are ready, and drops them.
func discard(c column, rows int) error {
	for ; rows > 0; rows -= BatchRows {
		if err := c.fill(min(rows, BatchRows)); err != nil {
			return err
		}
	}
	return nil
}

func (c *flatColumn[T]) fill(rows int) (err error) {
	out, present, maxDef := c.out, rows, c.leaf.maxDef
	out.reset()
	c.left -= rows
	if maxDef > 0 && !c.defs.skipRepeats(maxDef, rows) {
		defs := c.indices[:rows]
		if present, err = readLevels(&c.defs, defs, maxDef); err != nil {
			return err
		}
		out.marked = true
		for i, def := range defs {
			out.State[i] = State(value.BoolToInt(def < maxDef)) * Null
		}
	}
	if err := c.read(out.Values[:present]); err != nil {
		return err
	}
	if present < rows || len(c.faults) > 0 {
		c.spread(rows, present)
	}
	return nil
}

// spread moves values from the start of the vector to their rows, and marks the faults.
func (c *flatColumn[T]) spread(rows, present int) {
	out, faults := c.out, c.faults
	for row := rows - 1; row >= 0; row-- {
		if out.State[row] == Null {
			var zero T
			out.Values[row] = zero
			continue
		}
		present--
		out.Values[row] = out.Values[present]
		if last := len(faults) - 1; last >= 0 && faults[last].at == present {
			out.reject(row, c.misfit(faults[last].shown))
			faults = faults[:last]
		}
	}
}

// listColumn builds each row's list in a buffer of its own, since a row may span pages.
type listColumn[T any] struct {
	typed[T]
	out   *Vector[string]
	lists []byte
	ends  [BatchRows]int

	// The levels from at to count, and the elements from taken on, are decoded but not used yet.
	repLevels, defLevels [BatchRows]int32
	elements             [BatchRows]T
	at, count, taken     int
	pending              []fault
}

func (c *listColumn[T]) start(f *file, group *groupMetadata) error {
	c.at, c.count = 0, 0
	return c.decoder.start(f, &group.Columns[c.leaf.index])
}

func (c *listColumn[T]) ready() (int, error) { return math.MaxInt, nil }
func (c *listColumn[T]) skip(rows int) error { return discard(c, rows) }

func (*listColumn[T]) mayHold(*file, *groupMetadata, Test) bool { return true }

// more reports whether the chunk has another level.
func (c *listColumn[T]) more() (bool, error) {
	if c.at < c.count {
		return true, nil
	}
	if c.left == 0 {
		if c.unread == 0 {
			return false, nil
		}
		if _, err := c.nextPage(0); err != nil {
			return false, err
		}
	}
	c.at, c.taken, c.count = 0, 0, min(c.left, BatchRows)
	c.left -= c.count
	if _, err := readLevels(&c.reps, c.repLevels[:c.count], 1); err != nil {
		return false, err
	}
	present, err := readLevels(&c.defs, c.defLevels[:c.count], c.leaf.maxDef)
	if err == nil {
		err = c.read(c.elements[:present])
	}
	c.pending = c.faults
	return true, err
}

func (c *listColumn[T]) fill(rows int) error {
	c.out.reset()
	c.lists = c.lists[:0]
	for row := range rows {
		if err := c.readRow(row); err != nil {
			return err
		}
		c.ends[row] = len(c.lists)
	}
	start := 0
	for row, end := range c.ends[:rows] {
		c.out.Values[row], start = view(c.lists[start:end]), end
	}
	return nil
}

func (c *listColumn[T]) readRow(row int) error {
	for first := true; ; first = false {
		more, err := c.more()
		if err != nil {
			return err
		}
		starts := more && c.repLevels[c.at] == 0
		if first && !starts {
			return errChunkEnd
		}
		if !first && (starts || !more) {
			return nil
		}
		room := cap(c.lists)
		c.addLevel(row, c.defLevels[c.at])
		if c.at++; cap(c.lists) > room {
			if err := c.hold(cap(c.lists) - room); err != nil {
				return err
			}
		}
	}
}

func (c *listColumn[T]) addLevel(row int, def int32) {
	switch {
	case def == c.leaf.maxDef:
		if len(c.pending) > 0 && c.pending[0].at == c.taken {
			c.out.reject(row, "the element "+c.misfit(c.pending[0].shown))
			c.pending = c.pending[1:]
		}
		c.lists = c.element(c.lists, c.elements[c.taken])
		c.taken++
	case def >= c.leaf.elementDef:
		if c.lists = list.AppendNull(c.lists); !c.declared.NullElements {
			c.out.reject(row, "an element is null; to allow that, declare the column as []("+c.declared.element()+"?)")
		}
	case def < c.leaf.elementDef-1:
		c.out.State[row], c.out.marked = Null, true
	}
}

// setAll gives every row the value of a partition's folder.
func (v *vectors) setAll(folder hive.Folder, t Type) {
	ok := false
	switch {
	case t.List:
	case t.wide():
		wide, valid := folder.Wide(t.Precision, t.Scale)
		ok = v.wides.repeat(wide, valid)
	case t.Kind == list.Decimal:
		ok = v.ints.repeat(folder.Decimal(t.Precision, t.Scale))
	case t.Kind == list.Int:
		ok = v.ints.repeat(folder.Int())
	case t.Kind == list.Date:
		ok = v.ints.repeat(folder.Date())
	case t.Kind == list.Timestamp:
		ok = v.ints.repeat(folder.Timestamp())
	case t.Kind == list.Float:
		ok = v.floats.repeat(folder.Float())
	case t.Kind == list.Bool:
		ok = v.bools.repeat(folder.Bool())
	case t.Kind == list.String:
		ok = v.texts.repeat(folder.String())
	default:
		ok = v.texts.repeat(folder.Bytes())
	}
	if v.reset(); folder.Null() {
		fill(v.State[:], Null)
		v.marked = true
	} else if !ok {
		reason := fmt.Sprintf("the folder's value %s is not of type %s", value.Quote(folder.Text), t)
		for row := range BatchRows {
			v.reject(row, reason)
		}
	}
}
