package scaffold

// A project's wrapper comes first, since it pins the version of the tool.

func detectGradle(f folder) (Toolchain, bool) {
	t := Toolchain{Name: "Gradle", preset: "gradle", presetGates: true, Ignore: []string{".gradle/", "build/"}}
	if f.has("gradlew") {
		t.preset = "gradlew"
	}
	return t, f.has("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
}

func detectMaven(f folder) (Toolchain, bool) {
	t := Toolchain{Name: "Maven", preset: "maven", presetGates: true, Ignore: []string{"target/"}}
	if f.has("mvnw") {
		t.preset = "mvnw"
	}
	return t, f.has("pom.xml")
}
