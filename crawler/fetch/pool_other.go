//go:build !unix

package fetch

func poolSize() int { return maxConnections }
