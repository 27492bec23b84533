// phax judges a finished plan by these rules too. They are no part of the package that plans
// import, where they would stop a plan from reading the fields of a half-filled template.
package schemas

#Phase: matchN(1, [{prompt!: _, ...}, {run!: _, ...}])
