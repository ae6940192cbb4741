package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trueup-iac/trueup/engine/model"
)

// variableOf returns the environment variable that stands in for a flag.
func variableOf(flag string) string {
	return "TRUEUP_" + strings.ToUpper(strings.ReplaceAll(flag, "-", "_"))
}

// readEnvironment sets each flag that was not given from its variable. An empty variable counts as unset, because
// that is what a workflow passes for an input that was left out.
func readEnvironment(command *cobra.Command, _ []string) error {
	var faults []error
	flags := command.Flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := variableOf(flag.Name)
		value := strings.TrimSpace(os.Getenv(variable))
		// --help and --version are no settings, and install scripts often use TRUEUP_VERSION.
		if flag.Changed || value == "" || flag.Annotations[cobra.FlagSetByCobraAnnotation] != nil {
			return
		}
		if err := flags.Set(flag.Name, value); err != nil {
			faults = append(faults, fmt.Errorf("%s: %w", variable, err))
		}
	})
	return errors.Join(faults...)
}

// secretFromEnvironment gives the engine the value behind formae.secret. An empty variable counts as unset, because
// that is what a workflow passes for a secret that does not exist.
func secretFromEnvironment(name model.SecretName) (string, bool) {
	value := os.Getenv(name.Variable())
	return value, value != ""
}
