package dataset

// SkewedRecords is Records with every other row on one key.
var SkewedRecords = Records.variant("records_skewed.csv",
	`SELECT * REPLACE (if(seq % 2 = 0, 'MMMMMMMMMM', key) AS key) FROM (`+Records.query+`)`)
