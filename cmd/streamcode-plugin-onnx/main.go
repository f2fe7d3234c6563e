// Command streamcode-plugin-onnx is the plugin that describes blocks by the
// feature maps of an ONNX network. With the argument install, it installs ONNX Runtime.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"

	"streamcode/cmd/streamcode-plugin-onnx/internal/library"
	"streamcode/cmd/streamcode-plugin-onnx/internal/network"
	"streamcode/plugins/kit"
)

func main() {
	switch args := os.Args[1:]; {
	case len(args) == 0:
		kit.ServeNetworks(network.New)
	case slices.Equal(args, []string{"install"}):
		if err := install(); err != nil {
			fmt.Fprintln(os.Stderr, "streamcode-plugin-onnx:", err)
			os.Exit(1)
		}
	default:
		fmt.Fprintf(os.Stderr, "This is the plugin for streamcode train --network. To install ONNX Runtime: %s install\n", os.Args[0])
		os.Exit(2)
	}
}

func install() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	path, err := library.Install(ctx)
	if err != nil {
		return err
	}
	if err := network.LoadRuntime(); err != nil {
		return err
	}
	_, err = fmt.Printf("ONNX Runtime %s is installed as %s\n", library.Version, path)
	return err
}
