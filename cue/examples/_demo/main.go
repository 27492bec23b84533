// Command units converts between units.
package main

func main() {}
