package codegen

type traps struct{}
