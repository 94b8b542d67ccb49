package dev.tapekv.internal;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaCodeUnit;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses PRODUCT = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importPackages("dev.tapekv");

    private static final String INTERNAL = "dev.tapekv.internal.";

    /** Every package of this module under {@code internal}. Each may import only those before it. */
    private static final List<String> LAYERS = List.of("""
            disk
            store.format store.support store.log store.order store.index store.space store.access
            store.cleaner store.feed store.maintenance store.checkpoint store.recovery store.reader store.backup store.repair store
            config memory metrics json compat protocol pubsub
            types types.collection types.list types.members types.stream operation
            command.session command command.dispatch
            command.keys command.strings command.collections command.streams command.pubsub command.admin command.tape
            script procedure actor feed resp
            http.exchange http.routes http
            server
            cluster.entry cluster.config cluster.peer cluster.raft cluster.execute cluster.format1 cluster.propose
            cluster.replica cluster.lead cluster.snapshot cluster.membership cluster
            transfer cli.tool cli.serve cli.keys cli.transfer cli.admin cli""".split("\\s+"));

    private static final Path SOURCES = Path.of("src/main/java/dev/tapekv/internal");

    private static String[] packagesOf(List<String> layers) {
        return layers.stream().map(layer -> INTERNAL + layer).toArray(String[]::new);
    }

    @Test
    void everyPackageIsALayerAndSaysItsIdea() throws IOException {
        try (Stream<Path> files = Files.walk(SOURCES)) {
            assertThat(files.filter(Files::isRegularFile).map(Path::getParent).distinct())
                    .isNotEmpty()
                    .allSatisfy(folder -> {
                        assertThat(LAYERS)
                                .contains(SOURCES.relativize(folder).toString().replace(File.separatorChar, '.'));
                        assertThat(folder.resolve("package-info.java")).exists();
                    });
        }
    }

    @Test
    void importsRunOneWay() {
        for (int i = 0; i < LAYERS.size() - 1; i++) {
            noClasses()
                    .that()
                    .resideInAnyPackage(packagesOf(LAYERS.subList(0, i + 1)))
                    .should()
                    .dependOnClassesThat()
                    .resideInAPackage(INTERNAL + LAYERS.get(i + 1))
                    .check(PRODUCT);
        }
    }

    @Test
    void outsidersUseTheStoresFrontDoor() {
        String inside = INTERNAL + "store\\.(format|support|log|order|index|space|cleaner|maintenance|recovery)\\..*";
        String frontDoor =
                ".*\\.(Slice|Spaces|PartKey|ValueType|DeleteCause|Entry|PinnedValue|PrefetchKeys|DataNotReadyException|ColdRecordException|StoreOptions|PeriodicTask)(\\$.*)?";
        noClasses()
                .that()
                .resideOutsideOfPackage(INTERNAL + "store..")
                .should()
                .dependOnClassesThat(nameMatching(inside).and(not(nameMatching(frontDoor))))
                .check(PRODUCT);
    }

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.(**)").should().beFreeOfCycles().check(PRODUCT);
    }

    @Test
    void theStoreKnowsNothingOfActorsSocketsOrCodecs() {
        classes()
                .that()
                .resideInAnyPackage(INTERNAL + "disk", INTERNAL + "store..")
                .should()
                .onlyDependOnClassesThat()
                .haveNameMatching("(\\[*L)?(java\\.(?!net\\.).*|org\\.jspecify\\..*|dev\\.tapekv\\.\\w+Exception"
                        + "|dev\\.tapekv\\.internal\\.(Limits|DaemonThreads|disk\\..*|store\\..*))|\\[*\\w+")
                .check(PRODUCT);
    }

    @Test
    void theStoreReachesItsFilesOnlyThroughDisk() {
        noClasses()
                .that()
                .resideInAPackage(INTERNAL + "store..")
                .should()
                .dependOnClassesThat()
                .haveNameMatching(
                        "java\\.(io\\.(File|RandomAccess).*|nio\\.channels\\..*|nio\\.file\\.(Files|FileStore))")
                .check(PRODUCT);
    }

    @Test
    void theMethodsThatTheLauncherNamesToTheCompilerExist() throws IOException {
        List<String> named = Pattern.compile("\\w+::\\w+")
                .matcher(Files.readString(Path.of("../tapekv")))
                .results()
                .map(MatchResult::group)
                .toList();
        Set<String> declared = PRODUCT.stream()
                .flatMap(type -> type.getMethods().stream())
                .map(method -> method.getOwner().getSimpleName() + "::" + method.getName())
                .collect(Collectors.toSet());
        assertThat(named).isNotEmpty().allMatch(declared::contains);
    }

    @Test
    void thePublicApiShowsNothingInternal() {
        List<String> leaks = PRODUCT.stream()
                .filter(type -> !type.getPackageName().contains(".internal"))
                .filter(type -> type.getModifiers().contains(JavaModifier.PUBLIC))
                .flatMap(type -> type.getCodeUnits().stream())
                .filter(method -> method.getModifiers().contains(JavaModifier.PUBLIC))
                .filter(method -> method.getAllInvolvedRawTypes().stream()
                        .anyMatch(type -> type.getPackageName().contains(".internal")))
                .map(JavaCodeUnit::getFullName)
                .toList();
        assertThat(leaks).isEmpty();
    }
}
