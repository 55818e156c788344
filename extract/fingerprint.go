package extract

// Fingerprint tells whether two pages have the same text, or nearly. Zero means too little text to say.
type Fingerprint struct {
	Exact uint64 // a hash of the whole text
	Near  uint64 // a simhash: near-duplicates differ in at most NearDistance bits
}

// NearDistance is the most bits in which the simhashes of near-duplicates differ.
const NearDistance = 3
