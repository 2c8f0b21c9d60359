package exec

// Local returns the worker's own T in a slot, where a kernel keeps what should
// outlast a batch. It starts as the zero T.
func Local[T any](w *Worker, slot int) *T {
	for len(w.locals) <= slot {
		w.locals = append(w.locals, nil)
	}
	if w.locals[slot] == nil {
		w.locals[slot] = new(T)
	}
	return w.locals[slot].(*T)
}
