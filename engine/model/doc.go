// Package model holds the plain data that every other package shares: addresses, values, references, schemas,
// records and changes. It does no I/O. Values are immutable by convention: code that changes one copies it first.
package model
