package csv

import "github.com/pipec-dev/pipec/rt/index"

// Indexed returns those of the options that shape a file, as an index records them.
func (o Options) Indexed() index.CSV {
	return index.CSV{
		Separator: o.Separator, NoHeader: o.NoHeader, Null: o.Null, Encoding: o.Encoding, DecimalMark: o.DecimalMark,
		ThousandsMark: o.ThousandsMark, DateFormat: o.DateFormat, TimestampFormat: o.TimestampFormat, Zone: o.Zone,
	}
}

// OptionsOf returns the options that read the parts of an indexed folder.
func OptionsOf(c index.CSV) Options {
	return Options{
		Separator: c.Separator, NoHeader: c.NoHeader, Null: c.Null, Encoding: c.Encoding, DecimalMark: c.DecimalMark,
		ThousandsMark: c.ThousandsMark, DateFormat: c.DateFormat, TimestampFormat: c.TimestampFormat, Zone: c.Zone,
	}
}
