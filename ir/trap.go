package ir

// Trap takes the rows that would otherwise stop the job, at one source or stage.
type Trap struct {
	// File is shared by all traps that name the same path.
	File *TrapFile
	// Max is the most rows that may be trapped here, or NoLimit.
	Max int64
	// Width, unless it is 0, is how many columns of a node's input are recorded.
	// Those after them are the stage's own work.
	Width int
}

// TrapFile is a JSON Lines file of trapped rows.
type TrapFile struct{ Path Expr }
