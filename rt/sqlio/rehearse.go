package sqlio

// Rehearse stands in for Open in a run that changes nothing. It leaves the database
// alone, since even connecting may create one, and the sink then drops its rows.
func (s *Sink) Rehearse() error {
	columns := make([]Column, len(s.spec.Fields))
	for i, field := range s.spec.Fields {
		columns[i] = Column{Name: field.Name, Kind: field.Kind, Size: 8, Scale: 6} // it holds any value of the kind
	}
	s.encoder = Encoder{place: s.db.writing(s.spec.Table), format: Framed, framed: true, columns: columns}
	return s.failure(s.err)
}
