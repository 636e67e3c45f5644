use ecs_core::{Component, Input, Resource};

#[derive(Component, Clone)]
#[component(copy, transient)]
struct TwoAnswers;

#[derive(Component, Clone)]
#[component(copy, version = 2)]
struct VersionWithoutSave;

#[derive(Resource)]
#[resource(alias = "Old")]
struct AliasWithoutFiles;

#[derive(Component)]
#[component(default)]
struct DefaultWithoutReflection;

#[derive(Input, Clone)]
#[input(transient)]
struct InputIsAlwaysCopied;

#[derive(Component)]
#[component(migrate(u8))]
struct MigrationWithoutVersion;

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
#[component(save, migrate(1 = Self))]
struct MigrationFromNow;

#[derive(Component, Clone, serde::Serialize, serde::Deserialize)]
#[component(save, version = 2, migrate(1 = Self, 1 = Self))]
struct MigratedTwice;

fn main() {}
