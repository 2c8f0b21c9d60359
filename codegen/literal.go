package codegen

import (
	"github.com/dave/jennifer/jen"
)

// fields is a composite literal's fields, which unlike jen.Dict keep their order.
type fields []jen.Code

func (f fields) add(name string, value jen.Code) fields {
	return append(f, jen.Id(name).Op(":").Add(value))
}

func (f fields) addIf(wanted bool, name string, value jen.Code) fields {
	if !wanted {
		return f
	}
	return f.add(name, value)
}

func (f fields) of(goType jen.Code) *jen.Statement { return jen.Add(goType).Values(f...) }

func (f fields) multiline(goType jen.Code) *jen.Statement {
	return jen.Add(goType).Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, f...)
}

// joined puts an operator between terms. With no terms it gives the neutral one.
func joined(terms []jen.Code, operator string, neutral jen.Code) *jen.Statement {
	if len(terms) == 0 {
		return jen.Add(neutral)
	}
	all := jen.Add(terms[0])
	for _, term := range terms[1:] {
		all.Op(operator).Add(term)
	}
	return all
}
