package protocol

//go:generate ./generate.sh
