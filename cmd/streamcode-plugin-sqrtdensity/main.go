// Command streamcode-plugin-sqrtdensity serves the built-in sqrtdensity extractor as a plugin.
package main

import (
	"streamcode/plugins/kit"
	"streamcode/plugins/sqrtdensity"
)

func main() { kit.Serve(sqrtdensity.New) }
