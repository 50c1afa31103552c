// Prints the verdict for a repository, and the five commits that lost most lines.

use git_rework_lib::{Options, analyze, compare};

fn main() -> git_rework_lib::Result<()> {
    let mut options = Options::default();
    options.window = Some(14);
    let mut analysis = analyze(std::env::args_os().nth(1).unwrap_or(".".into()), &options)?;
    println!("{}", compare(&analysis.rows).summary);

    analysis
        .rows
        .sort_by_key(|row| std::cmp::Reverse(row.lost()));
    for row in analysis.rows.iter().take(5) {
        if let (Some(lost), Some(added)) = (row.lost(), row.added()) {
            println!(
                "{} lost {lost} of {added} lines: {:?}",
                row.commit().short(),
                row.subject()
            );
        }
    }
    Ok(())
}
