package ir

import (
	"errors"
	"fmt"
	"slices"
)

func verifyTrap(n Node) error {
	switch scan, isScan := n.(*Scan); {
	case n.Info().Trap == nil, Streams(n):
	case !isScan:
		return errors.New("it cannot have a trap")
	case len(scan.Fields) != len(scan.Source.Fields):
		return errors.New("it has a trap but does not read every field")
	}
	return nil
}

func verifyLayout(l Layout, keys []SortKey) error {
	if l.Parts != l.Machines*l.Cores {
		return fmt.Errorf("%d machines of %d cores are not %d parts", l.Machines, l.Cores, l.Parts)
	}
	if l.Method != Rebalance && len(keys) == 0 {
		return errors.New("it needs keys")
	}
	return nil
}

func verifyReduce(n *Reduce) error {
	if len(n.Output) != len(n.Out.Fields) {
		return errors.New("its columns are not the fields that it emits")
	}
	alike := func(a, b SortKey) bool { return a.Value.Type().NotNull() == b.Value.Type().NotNull() }
	for i, from := range n.From {
		if !slices.EqualFunc(from.Keys, n.From[0].Keys, alike) || len(from.Values) != len(from.In.Fields) {
			return fmt.Errorf("the keys or values of input %d do not fit", i+1)
		}
		if err := scopeOf(from.Node).verify(Refs(from.Exprs()...)); err != nil {
			return err
		}
	}
	return verifyLayout(n.Layout, n.From[0].Keys)
}

func verifyStoreAccess(n *StoreAccess) error {
	given := slices.DeleteFunc(slices.Clone(n.Store.Fields), func(f StoreField) bool { return !f.Key && !n.Put })
	fits := func(f StoreField, value Expr) bool { return holds(f.Type.OrNull(!n.Put), value.Type()) }
	switch {
	case !slices.EqualFunc(given, n.Values, fits):
		return errors.New("its values do not fit the store")
	case len(n.Entry) != len(n.Store.Fields):
		return errors.New("its entry does not fit the store")
	case n.Position != nil && !n.Put:
		return errors.New("a lookup has a position column")
	}
	return nil
}

func verifyExplode(n *Explode) error {
	if t := n.List.Type(); t.Kind != List || !holds(n.Element.Type, t.Element().OrNull(n.Left)) {
		return errors.New("its column does not hold the elements of its list")
	}
	return nil
}
