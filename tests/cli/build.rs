//! `remold build`. `bindings/c/tests` links and runs what it writes.

use super::Folder;

#[test]
fn it_writes_an_object_and_its_header_or_nothing() {
    let folder = Folder::new().with("id.jmespath", "id").with("bad.jmespath", "id[").with("c.json", "{}");
    let status = |arguments| folder.command(arguments).output().unwrap().status.code().unwrap();
    assert_eq!(status("build bad.jmespath -o x.o"), 3);
    assert_eq!(status("build id.jmespath -o x.h"), 2);
    assert_eq!(status("build id.jmespath -o id.jmespath"), 2);
    assert_eq!(status("build id.jmespath -o x.o --name a-b"), 2);
    assert_eq!(status("build id.jmespath -o x.o --context c.json"), 2);
    assert_eq!(folder.names(), ["bad.jmespath", "c.json", "id.jmespath"]);

    assert_eq!(status("build id.jmespath -o the-id.o"), 0);
    assert!(folder.path("the-id.o").exists());
    assert!(folder.read("the-id.h").contains("extern const struct RemoldObject remold_spec_the_id;"));
}
