package main

import (
	"fmt"
	"time"
)

const (
	// shortestLeaseTerm leaves a renewal four seconds to land before cloud calls stop, and clocks three to disagree by.
	shortestLeaseTerm = 10 * time.Second
	longestLeaseTerm  = time.Hour
)

// leaseTerm is a flag for a duration that a lease can work with. Zero leaves it to the store.
type leaseTerm time.Duration

func (l *leaseTerm) Type() string   { return "duration" }
func (l *leaseTerm) String() string { return time.Duration(*l).String() }

func (l *leaseTerm) Set(text string) error {
	term, err := time.ParseDuration(text)
	if err != nil {
		return err
	}
	if term < shortestLeaseTerm || term > longestLeaseTerm {
		return fmt.Errorf("it must be from %s to %s", shortestLeaseTerm, longestLeaseTerm)
	}
	*l = leaseTerm(term)
	return nil
}
