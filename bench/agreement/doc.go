// Package agreement tests that pipec's functions, aggregates, windows and as-of
// join give DuckDB's answers on edge values. Where docs/functions.md lists a
// difference, the SQL here spells it out.
package agreement
