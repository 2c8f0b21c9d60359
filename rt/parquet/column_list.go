package parquet

import (
	"math"

	"github.com/pipec-dev/pipec/rt/list"
)

// listColumn builds each row's list in a buffer of its own, since a row may span pages.
type listColumn[T any] struct {
	typed[T]
	out   *Vector[string]
	row   int // the next to decode
	lists []byte
	ends  [BatchRows]int

	// The levels from at to count, and the elements from taken on, are decoded but not used yet.
	repLevels, defLevels [BatchRows]int32
	elements             [BatchRows]T
	at, count, taken     int
	left                 int // levels of the page that are not decoded
	pending              []fault
}

func (c *listColumn[T]) start(f *file, group *groupMetadata) error {
	c.row, c.at, c.count, c.left = 0, 0, 0, 0
	return c.decoder.start(f, &group.Columns[c.leaf.index])
}

func (*listColumn[T]) reach(int) (int, error) { return math.MaxInt, nil }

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
		var err error
		if c.left, err = c.nextPage(); err == nil {
			err = c.openPage()
		}
		if err != nil {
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

func (c *listColumn[T]) fill(start, rows int, _ []Row) error {
	for c.row < start {
		if err := c.readRows(min(start-c.row, BatchRows)); err != nil {
			return err
		}
	}
	return c.readRows(rows)
}

func (c *listColumn[T]) readRows(rows int) error {
	c.row += rows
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
		c.out.State[row], c.out.nulls = Null, true
	}
}
