package ir

// Checkpoint persists its input, so that a rerun after a failure can start
// here. It keeps positions. Each of its readers reads it in a stage of its own.
type Checkpoint struct {
	NodeInfo
	Input Node
	// Inserted is set if a pass chose it, and so --no-checkpoints may skip it.
	Inserted bool
}

// Inputs implements Node.
func (n *Checkpoint) Inputs() []*Node { return []*Node{&n.Input} }

// Columns implements Node.
func (n *Checkpoint) Columns() []Column { return n.Input.Columns() }
