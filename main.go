// Command shardlog imports, explores and erases NDJSON logs.
package main

func main() {}
