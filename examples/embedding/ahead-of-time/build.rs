fn main() -> Result<(), remold::BuildError> {
    remold::build("berths", "berths.jolt.json")
}
