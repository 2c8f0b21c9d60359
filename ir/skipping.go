package ir

import (
	"slices"
)

// FolderConditions gives those conditions of the filter after a scan that may be
// tested on a file's folders, to leave the file unread.
func FolderConditions(n *Scan, uses []Use) []Expr {
	if len(uses) != 1 || n.Trap != nil {
		return nil
	}
	filter, ok := uses[0].Node.(*Filter)
	if !ok || filter.Trap != nil {
		return nil
	}
	inFolder := func(c Column) bool {
		return c.Type.Kind != List && n.Place(c) >= 0
	}
	var conditions []Expr
	for _, condition := range Conjuncts(filter.Cond) {
		if CallsGo(condition) {
			break // the function may want to see each row
		}
		if refs := Refs(condition); len(refs) > 0 && !CanFail(condition) && !slices.ContainsFunc(refs, func(c Column) bool { return !inFolder(c) }) {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

// Bound says that a scan's rows are wanted only if Column Op one of Values.
type Bound struct {
	Column Column
	Op     Op     // Eq, Lt, Le, Gt or Ge
	Values []Expr // constants and params that are not null
}

// Bounds gives those conditions of the filter after a scan that may be tested
// on the least and greatest values of some rows, to leave them unread.
func Bounds(n *Scan, uses []Use) (bounds []Bound) {
	mirrored := map[Op]Op{Eq: Eq, Lt: Gt, Le: Ge, Gt: Lt, Ge: Le}
	for _, condition := range FolderConditions(n, uses) {
		call, ok := condition.(*Call)
		if !ok || call.Op != In && mirrored[call.Op] == "" {
			continue
		}
		op, subject, values := call.Op, call.Args[0], call.Args[1:]
		if op == In {
			op = Eq
		} else if isFixed(subject) {
			op, subject, values = mirrored[op], values[0], call.Args[:1]
		}
		ref, ok := subject.(*Ref)
		for _, value := range values {
			ok = ok && isFixed(value) && value.Type() == ref.Column.Type.NotNull()
		}
		if ok {
			bounds = append(bounds, Bound{ref.Column, op, values})
		}
	}
	return bounds
}

func isFixed(e Expr) bool {
	switch e.(type) {
	case *Const, *ParamRef:
		return true
	}
	return false
}
