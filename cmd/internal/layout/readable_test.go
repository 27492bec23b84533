package layout_test

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

const (
	maxColumns = 120
	tabColumns = 4
)

// A struct tag or a raw string cannot be broken, so its lines are not measured.
func TestLinesFit(t *testing.T) {
	for _, file := range sourceFiles(t) {
		unbreakable := map[int]bool{}
		for node := range ast.Preorder(file.syntax) {
			literal, ok := node.(*ast.BasicLit)
			if !ok || literal.Value[0] != '`' {
				continue
			}
			first, last := file.line(literal.Pos()), file.line(literal.End())
			if first == last && !isTag(file.syntax, literal) {
				continue
			}
			for line := first; line <= last; line++ {
				unbreakable[line] = true
			}
		}
		for i, line := range strings.Split(file.text, "\n") {
			columns := utf8.RuneCountInString(line) + strings.Count(line, "\t")*(tabColumns-1)
			if columns > maxColumns && !unbreakable[i+1] {
				t.Errorf("%s:%d: the line has %d columns", file.path, i+1, columns)
			}
		}
	}
}

func isTag(file *ast.File, literal *ast.BasicLit) bool {
	for node := range ast.Preorder(file) {
		if field, ok := node.(*ast.Field); ok && field.Tag == literal {
			return true
		}
	}
	return false
}

// The statement before an if's condition may only name what that condition tests.
func TestNoEffectHidesInAnIf(t *testing.T) {
	for _, file := range sourceFiles(t) {
		for node := range ast.Preorder(file.syntax) {
			branch, ok := node.(*ast.IfStmt)
			if ok && branch.Init != nil && !namesWhatIsTested(branch.Init, branch.Cond) {
				t.Errorf("%s:%d: give the if's first statement a line of its own", file.path, file.line(branch.Pos()))
			}
		}
	}
}

func namesWhatIsTested(first ast.Stmt, condition ast.Expr) bool {
	assignment, ok := first.(*ast.AssignStmt)
	if !ok || assignment.Tok != token.DEFINE {
		return false
	}
	for node := range ast.Preorder(condition) {
		tested, ok := node.(*ast.Ident)
		isTested := func(named ast.Expr) bool { return named.(*ast.Ident).Name == tested.Name }
		if ok && slices.ContainsFunc(assignment.Lhs, isTested) {
			return true
		}
	}
	return false
}
