// Package corpus reads pages at rest, from WARC files, crawls, folders of documents and records, and the label and seed
// files that users write.
//
// Pages stream, in input order, so memory does not grow with their text. A file that a user wrote reads the same as a
// clean one, or gets an error that names every bad line.
package corpus

// The limits on what is read. Each is far above what real files hold.
const (
	maxBody     = 64 << 20 // one page, before and after decoding; also one line of a text file
	maxHeader   = 1 << 20  // the header of a WARC record, and of the response in it
	maxPreamble = 64 << 10 // how far into a table its header may stand
)
