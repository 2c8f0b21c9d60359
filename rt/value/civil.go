package value

// Civil returns a date's year, month and day of the month.
func Civil(days int64) (year, month, day uint32) { return civil(days) }
