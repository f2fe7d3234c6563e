// Command streamcode-plugin-covariance serves the built-in covariance extractor as a plugin.
package main

import (
	"streamcode/plugins/covariance"
	"streamcode/plugins/kit"
)

func main() { kit.Serve(covariance.New) }
