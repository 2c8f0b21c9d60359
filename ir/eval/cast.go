package eval

import (
	"fmt"
	"unicode/utf8"

	"github.com/pipec-dev/pipec/ir"
	"github.com/pipec-dev/pipec/rt/value"
)

// Parse reads the text of a flag as a value of type t. Unlike a cast, it does not round.
func Parse(text string, t ir.Type) (*ir.Const, error) {
	return parse(text, t.NotNull(), value.ParseDecimal)
}

var integerParsers = map[ir.Kind]func(string) (int64, bool){
	ir.Int: value.ParseInt, ir.Date: value.ParseDate, ir.Timestamp: value.ParseTimestamp,
}

func parse(text string, to ir.Type, parseDecimal func(string, int, int) (value.Int128, bool)) (*ir.Const, error) {
	v := &ir.Const{Of: to}
	var ok bool
	switch to.Kind {
	case ir.String, ir.Bytes:
		v.Text, ok = text, to.Kind == ir.Bytes || utf8.ValidString(text)
	case ir.List:
		v.Text, ok = to.Encoding().ParseFlag(text)
	case ir.Float:
		v.Float, ok = value.ParseFloat(text)
	case ir.Bool:
		truth, valid := value.ParseBool(text)
		v, ok = ir.BoolConst(truth), valid
	case ir.Decimal:
		n, valid := parseDecimal(text, to.Precision, to.Scale)
		v, ok = WideConst(to, n), valid
	default:
		n, valid := integerParsers[to.Kind](text)
		v, ok = intConst(to, n), valid
	}
	if !ok {
		return nil, fmt.Errorf("%s is not a valid %s", value.Quote(text), to)
	}
	return v, nil
}

// text gives a value that is not null as a cast to string does.
func text(v *ir.Const) string {
	switch v.Of.Kind {
	case ir.String, ir.Bytes:
		return v.Text
	case ir.List:
		return string(v.Of.Encoding().AppendJSON(nil, v.Text))
	case ir.Float:
		return string(value.AppendFloat(nil, v.Float))
	case ir.Bool:
		return string(value.AppendBool(nil, is(v, true)))
	case ir.Date:
		return string(value.AppendDate(nil, v.Int.Int64()))
	case ir.Timestamp:
		return string(value.AppendTimestamp(nil, v.Int.Int64()))
	}
	return string(value.AppendWide(nil, wide(v), v.Of.Scale))
}

func cast(v *ir.Const, to ir.Type) (*ir.Const, error) {
	from := v.Of
	switch {
	case from.NotNull() == to:
		return v, nil
	case to.Kind == ir.List:
		return &ir.Const{Of: to, Text: v.Text}, nil
	case from.Text() || to.Text():
		return parse(text(v), to, value.ParseRounded)
	case to.Kind == ir.Timestamp:
		return intConst(to, value.DateToTimestamp(v.Int.Int64())), nil
	case to.Kind == ir.Date:
		return intConst(to, value.TimestampToDate(v.Int.Int64())), nil
	case to.Kind == ir.Float:
		return &ir.Const{Of: to, Float: wide(v).Float(from.Scale)}, nil
	}
	var (
		n    value.Int128
		fits bool
	)
	switch {
	case from.Kind == ir.Float && to.Kind == ir.Int:
		n, fits = widened(value.FloatToInt(v.Float))
	case from.Kind == ir.Float:
		n, fits = value.FloatToDecimal(v.Float, to.Precision, to.Scale)
	case to.Kind == ir.Int:
		n, fits = widened(value.DecimalToInt(wide(v), from.Scale))
	default:
		n, fits = value.Rescale(wide(v), to.Scale-from.Scale, to.Precision)
	}
	if !fits {
		return nil, fmt.Errorf("%s does not fit in the type %s", text(v), to)
	}
	return WideConst(to, n), nil
}

func widened(n int64, ok bool) (value.Int128, bool) { return value.Wide(n), ok }

func castByFormat(v *ir.Const, to ir.Type, format string) (*ir.Const, error) {
	layout, err := value.NewLayout(format)
	if err != nil {
		return nil, err
	}
	var n int64
	switch {
	case to.Kind == ir.Date:
		n, err = layout.ParseDate(v.Text)
	case to.Kind == ir.Timestamp:
		n, err = layout.Parse(v.Text, nil)
	case v.Of.Kind == ir.Date:
		return &ir.Const{Of: to, Text: string(layout.Append(nil, value.DateToTimestamp(v.Int.Int64()), nil))}, nil
	default:
		return &ir.Const{Of: to, Text: string(layout.Append(nil, v.Int.Int64(), nil))}, nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a valid %s in the format %q: %w", value.Quote(v.Text), to, format, err)
	}
	return intConst(to, n), nil
}
