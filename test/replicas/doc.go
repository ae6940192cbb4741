// Package replicas runs several processes of the real service on one queue and one bucket.
package replicas
