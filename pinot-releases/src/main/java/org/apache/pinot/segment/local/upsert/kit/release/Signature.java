package org.apache.pinot.segment.local.upsert.kit.release;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;
import java.util.stream.Collectors;

/** A method or constructor, as a class file names it. */
public final class Signature {
  static final String CONSTRUCTOR = "<init>";

  public final String owner;
  public final String name;
  public final String descriptor;
  public final boolean isStatic;

  private Signature(
      boolean isStatic, String result, String owner, String name, String... parameters) {
    this.isStatic = isStatic;
    this.owner = owner;
    this.name = name;
    descriptor =
        Arrays.stream(parameters)
                .map(Signature::descriptorOf)
                .collect(Collectors.joining("", "(", ")"))
            + descriptorOf(result);
  }

  static Signature method(String result, String owner, String name, String... parameters) {
    return new Signature(false, result, owner, name, parameters);
  }

  static Signature function(String result, String owner, String name, String... parameters) {
    return new Signature(true, result, owner, name, parameters);
  }

  static Signature constructor(String owner, String... parameters) {
    return new Signature(false, "V", owner, CONSTRUCTOR, parameters);
  }

  /** A primitive is given by its letter. */
  private static String descriptorOf(String type) {
    return type.length() == 1 ? type : "L" + type.replace('.', '/') + ";";
  }

  MethodHandle find(MethodHandles.Lookup lookup) throws ReflectiveOperationException {
    Class<?> type = lookup.findClass(owner);
    MethodType shape = MethodType.fromMethodDescriptorString(descriptor, type.getClassLoader());
    if (name.equals(CONSTRUCTOR)) {
      return lookup.findConstructor(type, shape);
    }
    return isStatic ? lookup.findStatic(type, name, shape) : lookup.findVirtual(type, name, shape);
  }
}
