//! Misuse of parallel code and of the hierarchy's walk that the borrow checker must refuse.

include!("setting.rs");

use std::sync::Mutex;

#[derive(System)]
#[system(parallel)]
#[filter(all: &mut A)]
struct Worker;

// fails: E0521 or lifetime may not live long enough
fn a_placeholder_kept_for_the_next_update(cx: &mut Context<Worker>, kept: &mut Vec<ecs_core::Placeholder>) {
    let ship = cx.commands.spawn(A(1));
    #[cfg(not(feature = "wrong"))]
    vec![].push(ship);
    #[cfg(feature = "wrong")]
    kept.push(ship);
}

// fails: E0521
fn a_placeholder_escaping_a_parallel_loop(cx: &mut Context<Worker>) {
    let kept = Mutex::new(Vec::new());
    let _ = cx.pools.all().par_for_each_with(|a, commands| {
        #[cfg(not(feature = "wrong"))]
        kept.lock().unwrap().push(a.0);
        #[cfg(feature = "wrong")]
        kept.lock().unwrap().push(commands.spawn(B(1)));
    });
}

// fails: E0521 or lifetime may not live long enough
fn a_placeholder_with_other_commands(cx: &mut Context<Worker>) {
    let outer = cx.commands.spawn(A(1));
    let _ = cx.pools.all().par_for_each_with(|_, commands| {
        let inner = commands.spawn(A(2));
        #[cfg(not(feature = "wrong"))]
        commands.despawn(inner);
        #[cfg(feature = "wrong")]
        commands.despawn(outer);
    });
}

// fails: E0594 or E0596
fn writing_a_resource_from_a_parallel_loop(cx: &mut Context<Game>) {
    let score = &mut *cx.res.score;
    #[cfg(not(feature = "wrong"))]
    cx.pools.writers().par_for_each(|a| a.0 += score.0);
    #[cfg(feature = "wrong")]
    cx.pools.writers().par_for_each(|a| score.0 += a.0);
}

// fails: E0502
fn reading_a_pool_inside_its_parallel_loop(cx: &mut Context<Game>) {
    let (players, foes) = cx.pools.split(|f| (f.players, f.foes));
    #[cfg(not(feature = "wrong"))]
    players.par_for_each(|a| a.0 += foes.iter().map(|a| a.0).sum::<u32>());
    #[cfg(feature = "wrong")]
    players.par_for_each(|a| a.0 += players.iter().map(|a| a.0).sum::<u32>());
}

// fails: E0499
fn rows_kept_from_one_parallel_loop_into_the_next(cx: &mut Context<Game>) {
    let (writers, kept) = (cx.pools.writers(), Mutex::new(Vec::new()));
    writers.par_for_each(|a| kept.lock().unwrap().push(a));
    #[cfg(feature = "wrong")]
    writers.par_for_each(|a| kept.lock().unwrap().push(a));
    drop(kept);
}

// fails: E0521
fn a_parent_escaping_the_walk(cx: &mut Context<Game>) {
    let mut kept = Vec::new();
    #[cfg(not(feature = "wrong"))]
    cx.pools.writers().each_parents_first(|_, parent| kept.push(parent.map(|a| a.0)));
    #[cfg(feature = "wrong")]
    cx.pools.writers().each_parents_first(|_, parent| kept.push(parent));
}

// fails: E0521
fn a_child_escaping_the_walk(cx: &mut Context<Game>) {
    let mut kept = Vec::new();
    #[cfg(not(feature = "wrong"))]
    cx.pools.writers().each_parents_first(|child, _| kept.push(child.0));
    #[cfg(feature = "wrong")]
    cx.pools.writers().each_parents_first(|child, _| kept.push(child));
}

// fails: E0594
fn writing_the_parent_in_the_walk(cx: &mut Context<Game>) {
    #[cfg(not(feature = "wrong"))]
    cx.pools.writers().each_parents_first(|child, parent| child.0 = parent.unwrap().0);
    #[cfg(feature = "wrong")]
    cx.pools.writers().each_parents_first(|child, parent| parent.unwrap().0 = child.0);
}
