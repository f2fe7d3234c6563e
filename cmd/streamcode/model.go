package main

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"
)

func (a *app) modelCommand() *cobra.Command {
	return group("model", "Look inside a model",
		a.modelShowCommand(),
	)
}

func (a *app) modelShowCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "show [FILE]",
		Short: "Print what a model knows, how it was trained and what it scores",
		Long:  "Show prints the card of the model in FILE, or of the embedded model.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			m, err := loadModel(append(args, "")[0])
			if err != nil {
				return err
			}
			if asJSON {
				return json.NewEncoder(a.stdout).Encode(m)
			}
			_, err = fmt.Fprint(a.stdout, m)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the manifest as JSON")
	return cmd
}
